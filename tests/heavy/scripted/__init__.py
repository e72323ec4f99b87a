"""Real coding agents, and a model on loopback that plays a script for them."""
