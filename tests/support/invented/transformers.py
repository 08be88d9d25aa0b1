"""Tiny, randomly initialised transformers in local folders, so that no test needs a hub."""

import re

from tests.support.invented.records import KINDS, invented

SPECIAL = ("[CLS]", "[PAD]", "[SEP]", "[UNK]")


def tiny_transformer(folder, model_type="roberta"):
    """Saves a three-layer model that knows the invented records' words, and returns its path."""
    import torch
    import transformers
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    text = " ".join(invented(900000001, kind).abstract for kind in KINDS)
    words = (*SPECIAL, *sorted(set(re.findall(r"\w+", text))))
    tokenizer = Tokenizer(models.WordLevel({w: i for i, w in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing(
        single="[CLS] $A [SEP]", special_tokens=[("[CLS]", 0), ("[SEP]", 2)]
    )
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, pad_token="[PAD]", unk_token="[UNK]"
    ).save_pretrained(folder)
    inner = {"hidden_dim" if model_type == "distilbert" else "intermediate_size": 32}
    config = transformers.AutoConfig.for_model(
        model_type,
        vocab_size=len(words),
        hidden_size=16,
        num_hidden_layers=3,
        num_attention_heads=2,
        max_position_embeddings=34,
        pad_token_id=1,
        initializer_range=0.2,
        **inner,
    )
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return str(folder)
