"""A chat model in this process: its weights, its tokenizer and its limits."""

from collections.abc import Sequence
from typing import Any

import llguidance.hf
import regex
from jinja2 import TemplateError
from transformers import AutoModelForCausalLM, AutoTokenizer

from onoma_core.devices import best_device, cpu_has
from onoma_core.errors import BackendError
from onoma_core.llm.local.attention import use_attention_by_head
from onoma_core.llm.local.int8 import use_int8
from onoma_core.llm.local.sequential import Sequential
from onoma_core.llm.local.token_tree import TokenTree
from onoma_core.llm.requests import Message
from onoma_core.precision import compute_dtype
from onoma_core.pretrained import load_pretrained

MAX_CONTEXT = 8192


class ChatModel:
    def __init__(self, name: str, *, int8: bool = True) -> None:
        self.tokenizer = load_pretrained(AutoTokenizer.from_pretrained, name)
        if not self.tokenizer.chat_template:
            raise BackendError(f"The model {name!r} has no chat template. Choose an instruction-tuned one.")
        device = best_device()
        dtype = "auto" if device == "mps" else compute_dtype(device)
        self.weights = load_pretrained(AutoModelForCausalLM.from_pretrained, name, dtype=dtype)
        self.weights.to(device).eval()
        packable = TokenTree.suits(self.weights)
        # Without VNNI the 8-bit kernels overflow.
        if int8 and packable and device == "cpu" and (cpu_has("avx512_vnni") or cpu_has("avx_vnni")):
            use_int8(self.weights)
        if packable and device == "cpu" and cpu_has("avx512_bf16"):
            use_attention_by_head(self.weights)
        self.reader = TokenTree(self.weights) if packable else Sequential(self.weights)

        config = self.weights.config.get_text_config()
        self.context = min(getattr(config, "max_position_embeddings", MAX_CONTEXT), MAX_CONTEXT)
        declared = self.weights.generation_config.eos_token_id
        ends = [self.tokenizer.eos_token_id, *(declared if isinstance(declared, list) else [declared])]
        self.end_tokens = [token for token in dict.fromkeys(ends) if token is not None]
        self.vocabulary = llguidance.hf.from_tokenizer(
            self.tokenizer, n_vocab=config.vocab_size, eos_token=self.end_tokens, slices=[]
        )
        self.tokenizer.backend_tokenizer.no_truncation()
        self.tokenizer.backend_tokenizer.no_padding()
        control = [token.content for token in self.tokenizer.added_tokens_decoder.values() if token.special]
        self._control_tokens = regex.compile(r"\L<control>", control=control)

    def encode(self, text: str) -> list[int]:
        # The wrapper would wake a pool of threads for each of many short strings.
        return self.tokenizer.backend_tokenizer.encode(text, add_special_tokens=False).ids

    def render(self, messages: Sequence[Message]) -> str:
        """The chat as the model expects it, up to the start of its reply."""
        turns = [{"role": role, "content": self.as_plain_text(content)} for role, content in messages]
        try:
            return self._apply_template(turns)
        except TemplateError:
            # Some templates refuse a system turn.
            turns[1]["content"] = f"{turns[0]['content']}\n\n{turns[1]['content']}"
            return self._apply_template(turns[1:])

    def as_plain_text(self, text: str) -> str:
        """Break up control tokens, so that a document cannot end its turn and speak as someone else."""
        return self._control_tokens.sub(lambda found: f"{found[0][0]} {found[0][1:]}", text)

    def _apply_template(self, turns: list[dict[str, str]]) -> Any:
        return self.tokenizer.apply_chat_template(
            turns, tokenize=False, add_generation_prompt=True, enable_thinking=False
        )
