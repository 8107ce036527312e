"""Write results safely: destinations, the manifest of what spkplug wrote, and index pages."""
