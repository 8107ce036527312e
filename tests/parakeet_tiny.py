"""A Parakeet checkpoint in NVIDIA's layout, with tiny random weights.

Run as a script, with torch and transformers installed, it stores what `ParakeetForTDT` computes with them.
"""

import json
from pathlib import Path

import numpy as np

REFERENCE = Path(__file__).with_name("parakeet") / "reference.npz"
PIECES = ["<unk>", "▁a", "▁be", "▁Da", "c", "e", "n", ".", "▁да"]
WIDTH, HEADS, CHANNELS, DECODER, LAYERS = 32, 2, 8, 16, 2


def shapes():
    layers = {
        "encoder.subsampling.linear": (WIDTH, 16 * CHANNELS),
        **{f"encoder.subsampling.layers.{n}": (CHANNELS, 1, 3, 3) for n in (0, 2, 5)},
        **{f"encoder.subsampling.layers.{n}": (CHANNELS, CHANNELS, 1, 1) for n in (3, 6)},
        "encoder_projector": (DECODER, WIDTH),
        "decoder.decoder_projector": (DECODER, DECODER),
        "joint.head": (len(PIECES) + 1 + 5, DECODER),
    }
    for name, shape in layers.items():
        yield from ((f"{name}.weight", shape), (f"{name}.bias", shape[:1]))
    yield "decoder.embedding.weight", (len(PIECES) + 1, DECODER)
    for name in "ih_l0", "hh_l0", "ih_l1", "hh_l1":
        yield f"decoder.lstm.weight_{name}", (4 * DECODER, DECODER)
        yield f"decoder.lstm.bias_{name}", (4 * DECODER,)
    norms = [f"norm_{name}" for name in ("feed_forward1", "self_att", "conv", "feed_forward2", "out")]
    block = {
        **{f"{name}.{part}": (WIDTH,) for name in (*norms, "conv.norm") for part in ("weight", "bias")},
        **{f"conv.norm.running_{part}": (WIDTH,) for part in ("mean", "var")},
        **{f"feed_forward{n}.linear1.weight": (4 * WIDTH, WIDTH) for n in (1, 2)},
        **{f"feed_forward{n}.linear2.weight": (WIDTH, 4 * WIDTH) for n in (1, 2)},
        **{f"self_attn.{part}_proj.weight": (WIDTH, WIDTH) for part in (*"qkvo", "relative_k")},
        **{f"self_attn.bias_{part}": (HEADS, WIDTH // HEADS) for part in "uv"},
        "conv.pointwise_conv1.weight": (2 * WIDTH, WIDTH, 1),
        "conv.depthwise_conv.weight": (WIDTH, 1, 9),
        "conv.pointwise_conv2.weight": (WIDTH, WIDTH, 1),
    }
    yield from ((f"encoder.layers.{n}.{name}", shape) for n in range(LAYERS) for name, shape in block.items())


def weights():
    random = np.random.RandomState(1)  # Unlike default_rng's, its stream never changes.
    made = {}
    for name, shape in shapes():
        if len(shape) > 1:
            made[name] = 1.5 * random.normal(size=shape) / np.sqrt(np.prod(shape[1:]))
        elif "bias" in name or "mean" in name:
            made[name] = random.normal(0, 0.2, shape)
        else:
            made[name] = random.uniform(0.5, 1.5, shape)
    made["joint.head.weight"] *= 20  # As sure of its tokens as the real model is.
    return {name: value.astype("<f4") for name, value in made.items()}


def write(checkpoint, tokenizer):
    tensors, index, at = weights(), {}, 0
    for name, value in tensors.items():
        index[name] = {"dtype": "F32", "shape": value.shape, "data_offsets": [at, at := at + value.nbytes]}
    header = json.dumps(index).encode()
    checkpoint.write_bytes(
        len(header).to_bytes(8, "little") + header + b"".join(map(bytes, tensors.values()))
    )
    tokenizer.write_text(json.dumps({"model": {"vocab": {piece: n for n, piece in enumerate(PIECES)}}}))


def main():
    import torch
    from transformers import ParakeetFeatureExtractor, ParakeetForTDT, ParakeetTDTConfig

    from spkplug.testing.speech import make_speech

    encoder = {"hidden_size": WIDTH, "intermediate_size": 4 * WIDTH, "num_hidden_layers": LAYERS}
    encoder |= {"num_attention_heads": HEADS, "subsampling_conv_channels": CHANNELS, "num_mel_bins": 128}
    encoder |= dict.fromkeys(("attention_bias", "convolution_bias", "scale_input"), False)
    blank = len(PIECES)
    config = ParakeetTDTConfig(
        encoder_config=encoder, decoder_hidden_size=DECODER, vocab_size=blank + 1, blank_token_id=blank
    )
    model = ParakeetForTDT(config).eval()
    model.load_state_dict({name: torch.tensor(value) for name, value in weights().items()})
    inputs = ParakeetFeatureExtractor(feature_size=128)(
        make_speech(), sampling_rate=16000, return_tensors="pt"
    )
    tokens = torch.tensor([[blank, 1, 4, 7]])
    with torch.no_grad():
        encoded = model.get_audio_features(**inputs).pooler_output[0]
        predictions = model.decoder(tokens)[0]
        logits = model.joint(predictions, encoded[:4])
    found = {"features": inputs["input_features"][0, :-1:30], "encoded": encoded, "predictions": predictions}
    np.savez(REFERENCE, **{name: value.numpy() for name, value in found.items()}, logits=logits.numpy())


if __name__ == "__main__":
    main()
