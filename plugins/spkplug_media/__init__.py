"""Decode media, cache what is computed from it, and share that work among processes."""
