"""Generated credentials and look-alikes, and the files that hold them."""
