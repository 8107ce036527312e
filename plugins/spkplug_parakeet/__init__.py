"""The default transcriber: NVIDIA's Parakeet TDT on onnxruntime."""
