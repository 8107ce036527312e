"""A transcriber for many more languages, on faster-whisper."""
