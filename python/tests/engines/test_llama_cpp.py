import gguf
import numpy as np
import pytest
from llama_cpp import Llama, LlamaGrammar
from llama_cpp.llama_speculative import LlamaPromptLookupDecoding
from table_model import (
    ANSWER,
    CONTROLS,
    CYCLE,
    EMBEDDINGS,
    MARKERS,
    PIECES,
    WIDTH,
    WORDS,
    ids_of,
    output_weights,
)

from loopbrake import LoopbrakeError, trim_loop
from loopbrake.llama_cpp import guard_llama

GREEDY = {"max_tokens": 2000, "temperature": 0}
CHAT = [{"role": "user", "content": "How many jars are left?"}]


@pytest.fixture(scope="module")
def model_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "table.gguf"
    file = gguf.GGUFWriter(path, "llama")
    file.add_block_count(1)
    file.add_context_length(4096)
    file.add_embedding_length(WIDTH)
    file.add_feed_forward_length(WIDTH)
    file.add_head_count(1)
    file.add_layer_norm_rms_eps(1e-5)
    file.add_tokenizer_model("llama")
    file.add_token_list(PIECES)
    kind = gguf.TokenType
    kinds = [kind.CONTROL] * len(CONTROLS) + [kind.USER_DEFINED] * len(MARKERS)
    file.add_token_types(kinds + [kind.NORMAL] * len(WORDS) + [kind.BYTE] * 256)
    file.add_chat_template("{{ messages[-1].content }}<think>")
    file.add_tensor("token_embd.weight", EMBEDDINGS)
    file.add_tensor("output.weight", output_weights())
    for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
        file.add_tensor(f"{name}.weight", np.ones(WIDTH, np.float32))
    for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
        file.add_tensor(f"blk.0.{name}.weight", np.zeros((WIDTH, WIDTH), np.float32))
    file.write_header_to_file()
    file.write_kv_data_to_file()
    file.write_tensors_to_file()
    file.close()
    return str(path)


def load(path, **settings):
    return Llama(path, n_ctx=4096, n_threads=1, n_threads_batch=1, verbose=False, **settings)


@pytest.fixture
def llm(model_path):
    return load(model_path)


def complete(llm, piece, **settings):
    return llm(ids_of(piece), **GREEDY | settings)["choices"][0]


def test_a_loop_is_ended_and_a_healthy_completion_is_not(llm):
    with guard_llama(llm) as guard:
        looping = complete(llm, "▁circle")
        assert (looping["finish_reason"], trim_loop(looping["text"], guard.stop)) == ("stop", CYCLE)
        assert (complete(llm, "▁easy")["text"], guard.stop) == (ANSWER, None)
        complete(llm, "▁circle", max_tokens=200)
        assert (guard.stop, guard.cut_off().rule) == (None, "period")
    assert complete(llm, "▁circle")["finish_reason"] == "length"


@pytest.mark.parametrize(
    "settings",
    [{"logit_bias": {0: -1.0}}, {"grammar": LlamaGrammar.from_string('root ::= [^!]* "!"')}],
)
def test_a_loop_is_ended_whatever_else_edits_the_logits(llm, settings):
    guard = guard_llama(llm)
    text = complete(llm, "▁circle", **settings)["text"]
    assert 0 <= len(text) - guard.stop.offset < 20


def test_a_streamed_chat_is_ended_in_the_reasoning_that_its_template_opened(llm):
    guard = guard_llama(llm)
    *_, last = llm.create_chat_completion(CHAT, stream=True, **GREEDY)
    assert last["choices"][0]["finish_reason"] == "stop"
    assert guard.stop.evidence["channel"] == "reasoning"


@pytest.mark.parametrize("draft_model", [None, LlamaPromptLookupDecoding()])
def test_rescue_closes_reasoning_and_the_model_answers(model_path, draft_model):
    llm = load(model_path, draft_model=draft_model, logits_all=True)
    heard = []
    guard = guard_llama(llm, rescue=True, on_finding=heard.append)
    reply = llm.create_chat_completion(CHAT, **GREEDY)["choices"][0]["message"]["content"]
    reasoning, answer = reply.split("</think>")
    assert (answer, guard.stop) == (ANSWER, None)
    assert 0 <= len(reasoning) - heard[-1].offset < 20


def test_an_error_of_a_callback_reaches_the_caller(llm):
    guard_llama(llm, on_finding=lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        complete(llm, "▁circle")


def test_a_model_takes_one_guard_at_a_time(llm):
    with guard_llama(llm), pytest.raises(LoopbrakeError, match="a guard already"):
        guard_llama(llm)
    guard_llama(llm).close()
    with pytest.raises(LoopbrakeError, match=r"llm must be a llama_cpp\.Llama"):
        guard_llama("model.gguf")
