/** Answers each chat request, streamed or not, with the message that `reply(n, body)` gives. */
export function chatting(reply) {
  let requests = 0;
  return (response, { body }) => {
    const request = JSON.parse(body);
    const id = `${requests++}`;
    const { text = null, name = "write", args } = reply(Number(id), request);
    const call = { index: 0, id, type: "function", function: { name, arguments: args } };
    const message = { role: "assistant", content: text, ...(args ? { tool_calls: [call] } : {}) };
    const choice = { index: 0, finish_reason: args ? "tool_calls" : "stop" };
    const whole = JSON.stringify({
      id,
      choices: [{ ...choice, [request.stream ? "delta" : "message"]: message }],
    });
    response.writeHead(200, {
      "content-type": request.stream ? "text/event-stream" : "application/json",
    });
    response.end(request.stream ? `data: ${whole}\n\ndata: [DONE]\n\n` : whole);
  };
}
