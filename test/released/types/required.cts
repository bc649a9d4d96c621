/** Each subpath has declarations for CommonJS too. */
import loopbrake = require("loopbrake");
import aiSdk = require("loopbrake/ai-sdk");
import anthropic = require("loopbrake/anthropic");
import langchain = require("loopbrake/langchain");
import openai = require("loopbrake/openai");
import recovery = require("loopbrake/recovery");
import streams = require("loopbrake/streams");

loopbrake.createStreamGuard().push("") satisfies loopbrake.Verdict;
[
  ...[aiSdk.guardSteps, anthropic.guardAnthropic, langchain.guardMiddleware],
  ...[openai.guardOpenAI, recovery.withRecovery, streams.guardStream],
] satisfies CallableFunction[];
