import pytest
import torch
from table_model import (
    ANSWER,
    CHAINS,
    CYCLE,
    EMBEDDINGS,
    MARKERS,
    PIECES,
    WIDTH,
    output_weights,
)
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import (
    AutoModelForCausalLM,
    AutoTokenizer,
    LlamaConfig,
    LlamaForCausalLM,
    PreTrainedTokenizerFast,
    pipeline,
)

from loopbrake import LoopbrakeError, trim_loop
from loopbrake.transformers import _spell_model, guard_generation

LIMIT = 600
#: Stops a loop sooner than the default does, which keeps these tests short.
SOON = {"rules": {"period": {"textSpanBytes": 600}}}


def table_model(chains=CHAINS):
    sizes = {"hidden_size": WIDTH, "intermediate_size": WIDTH, "vocab_size": len(PIECES)}
    config = LlamaConfig(**sizes, num_hidden_layers=1, num_attention_heads=1, pad_token_id=0)
    model = LlamaForCausalLM(config).eval().requires_grad_(False)
    for weights in model.model.layers.parameters():
        weights.zero_()
    model.model.embed_tokens.weight.copy_(torch.tensor(EMBEDDINGS))
    model.lm_head.weight.copy_(torch.tensor(output_weights(chains)))
    return model


def table_tokenizer(decoder):
    backend = Tokenizer(models.WordLevel({piece: id for id, piece in enumerate(PIECES)}, "<unk>"))
    backend.pre_tokenizer, backend.decoder = pre_tokenizers.Metaspace(), decoder
    backend.add_tokens(MARKERS)
    specials = {"eos_token": "</s>", "pad_token": "<unk>", "bos_token": "<s>"}
    return PreTrainedTokenizerFast(tokenizer_object=backend, padding_side="left", **specials)


MODEL = table_model()
TOKENIZER = table_tokenizer(decoders.Metaspace(prepend_scheme="never"))


def generate(prompts, guard, model=MODEL, tokenizer=TOKENIZER, **settings):
    inputs = tokenizer(prompts, return_tensors="pt", padding=True, return_token_type_ids=False)
    settings = {"max_new_tokens": LIMIT, "do_sample": False} | settings
    output = model.generate(**inputs, **settings, **guard)
    return tokenizer.batch_decode(output[:, inputs.input_ids.shape[1] :], skip_special_tokens=True)


@pytest.fixture(scope="module")
def trained():
    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    return model, AutoTokenizer.from_pretrained(name, padding_side="left")


def test_a_trained_model_is_stopped_in_its_loop_and_the_other_row_is_unchanged(trained):
    model, tokenizer = trained
    questions = ["Write the lyrics of a song about the sea.", "What is the capital of France?"]
    chats = [[{"role": "user", "content": question}] for question in questions]
    prompts = tokenizer.apply_chat_template(chats, add_generation_prompt=True, tokenize=False)
    guard = guard_generation(model, tokenizer, **SOON)
    looping, healthy = generate(prompts, guard, model, tokenizer)
    assert (guard.stops[0].action, guard.stops[1]) == ("stop", None)
    assert "Paris" in healthy
    assert 0 <= len(looping.encode()) - guard.stops[0].offset < 20
    assert healthy == generate(prompts, {}, model, tokenizer, max_new_tokens=30)[1]


def test_tokens_are_spelt_as_the_bytes_that_they_stand_for(trained):
    text = "naïve\tcafé\u00ad — 你好 🙂\n    indented"
    tokens = _spell_model(*trained).tokens
    assert b"".join(tokens[token] for token in trained[1].encode(text)) == text.encode()
    assert _spell_model(MODEL, TOKENIZER).tokens[PIECES.index("<0xC3>")] == b"\xc3"


def test_a_row_that_has_ended_is_not_taken_for_a_loop_of_padding():
    guard = guard_generation(MODEL, TOKENIZER)
    looping, healthy = generate(["circle", "easy"], guard, max_new_tokens=4000)
    assert (healthy, guard.stops[1]) == (ANSWER, None)
    assert trim_loop(looping, guard.stops[0]) == CYCLE


def test_a_guard_serves_one_generation_after_another():
    guard = guard_generation(MODEL, TOKENIZER, **SOON)
    generate(["circle"], guard, max_new_tokens=100)
    assert (guard.stops, guard.cut_off(0).rule) == ([None], "period")
    # As long as all that went before, so only its ids show that this prompt is new.
    assert generate(["circle " * 100 + "easy"], guard) == [ANSWER]
    assert guard.cut_off(0) is None
    assert generate(["circle"], guard) == generate(["circle"], guard)
    assert guard.stops[0].start == 0


def test_a_pipeline_takes_it():
    guard = guard_generation(MODEL, TOKENIZER, **SOON)
    write = pipeline("text-generation", MODEL, tokenizer=TOKENIZER)
    [reply] = write("circle", max_new_tokens=LIMIT, do_sample=False, **guard)
    assert len(reply["generated_text"]) < guard.stops[0].offset + 20


@pytest.mark.parametrize(
    "drafting", [{}, {"prompt_lookup_num_tokens": 7}, {"assistant_model": table_model()}]
)
def test_rescue_closes_reasoning_and_the_model_answers(drafting):
    heard = []
    guard = guard_generation(MODEL, TOKENIZER, **SOON, rescue=True, on_finding=heard.append)
    [reply] = generate(["circle<think>"], guard, **drafting)
    reasoning, answer = reply.split("</think>")
    assert (answer, guard.stops) == (ANSWER, [None])
    assert (heard[-1].action, heard[-1].evidence["channel"]) == ("stop", "reasoning")
    assert 0 <= len(reasoning) - heard[-1].offset < 150


def test_rescue_leaves_alone_a_row_that_has_begun_to_answer():
    guard = guard_generation(MODEL, TOKENIZER, **SOON, rescue=True)
    replies = generate(["early", "circle", "<think>"], guard)
    assert ["</think>" in reply for reply in replies] == [False, False, True]
    assert [stop and stop.evidence["channel"] for stop in guard.stops] == [
        "reasoning",
        "text",
        None,
    ]


@pytest.mark.parametrize("after_closing", ["<think>", "▁Hmm,"])
def test_a_second_loop_is_an_ordinary_stop(after_closing):
    model = table_model([*CHAINS, ["</think>", after_closing]])
    guard = guard_generation(model, TOKENIZER, **SOON, rescue=True)
    [reply] = generate(["<think>"], guard, model)
    assert (reply.count("</think>"), guard.stops[0].action) == (1, "stop")


def test_observe_mode_changes_nothing():
    heard = []
    options = {**SOON, "rescue": True, "mode": "observe", "on_finding": heard.append}
    guard = guard_generation(MODEL, TOKENIZER, **options)
    assert generate(["<think>"], guard) == generate(["<think>"], {})
    assert (heard[-1].action, guard.stops) == ("stop", [None])


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        (lambda: generate(["circle"], guard_generation(MODEL, TOKENIZER), num_beams=2), "beam"),
        (lambda: guard_generation(TOKENIZER, MODEL), "model must be"),
        (lambda: guard_generation(MODEL, table_tokenizer(decoders.WordPiece())), "byte-level"),
        (lambda: guard_generation(MODEL, TOKENIZER, rescue=True, markers={}), "rescue needs"),
        (lambda: guard_generation(MODEL, TOKENIZER, rescue="yes"), "rescue must be"),
    ],
)
def test_what_cannot_be_guarded_is_refused(act, cause):
    with pytest.raises(LoopbrakeError, match=cause):
        act()
