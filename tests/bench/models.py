"""The models of the `models` suite, with random weights. Each gives a module and its input."""

import torch
from torch import nn
from torch.nn import functional as F


def fold_batch_norms(module):
    """Of each convolution that is directly followed by one, as a deployed model has them."""
    children = list(module.named_children())
    for (name, child), (next_name, following) in zip(children, children[1:], strict=False):
        if isinstance(child, nn.Conv2d) and isinstance(following, nn.BatchNorm2d):
            setattr(module, name, nn.utils.fuse_conv_bn_eval(child, following))
            setattr(module, next_name, nn.Identity())
    for _, child in children:
        fold_batch_norms(child)


def vision(name, batch, is_folded=True):
    import timm

    model = timm.create_model(name, zero_init_last=False) if "resnet" in name else None
    model = (model or timm.create_model(name)).eval()
    if is_folded:
        fold_batch_norms(model)
    form = {"device": "cuda", "dtype": torch.float16, "memory_format": torch.channels_last}
    return model.to(**form), torch.randn(batch, 3, 224, 224).to(**form)


class DecoderLayer(nn.Module):
    def __init__(self, width=4096, inside=14336, heads=32, key_heads=8):
        super().__init__()
        self.head = width // heads
        self.attention_norm, self.mlp_norm = nn.RMSNorm(width), nn.RMSNorm(width)
        self.query, self.output = (nn.Linear(width, width, bias=False) for _ in "qo")
        self.key, self.value = (nn.Linear(width, key_heads * self.head, bias=False) for _ in "kv")
        self.gate, self.up = (nn.Linear(width, inside, bias=False) for _ in "gu")
        self.down = nn.Linear(inside, width, bias=False)

    def forward(self, x):
        normed = self.attention_norm(x)
        heads = (
            project(normed).unflatten(-1, (-1, self.head)).transpose(1, 2)
            for project in (self.query, self.key, self.value)
        )
        attended = F.scaled_dot_product_attention(*heads, is_causal=True, enable_gqa=True)
        x = x + self.output(attended.transpose(1, 2).flatten(2))
        normed = self.mlp_norm(x)
        return x + self.down(F.silu(self.gate(normed)) * self.up(normed))


def decoder(tokens):
    """Four layers of a model of eight billion parameters."""
    with torch.device("cuda"):
        model = nn.Sequential(*(DecoderLayer() for _ in range(4))).eval()
        return model.bfloat16(), torch.randn(1, tokens, 4096).bfloat16()


MODELS = {
    "ResNet-50, batch 64": lambda: vision("resnet50", 64),
    "ResNet-50, batch 1": lambda: vision("resnet50", 1),
    "ResNet-50 with its batch norms, batch 64": lambda: vision("resnet50", 64, is_folded=False),
    "ConvNeXt-T, batch 64": lambda: vision("convnext_tiny", 64),
    "ViT-B/16, batch 64": lambda: vision("vit_base_patch16_224", 64),
    "Decoder, 16 tokens": lambda: decoder(16),
    "Decoder, 2048 tokens": lambda: decoder(2048),
}
