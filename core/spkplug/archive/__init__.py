"""Many recordings: finding them, the voice library, the cache, and linking voices across them."""
