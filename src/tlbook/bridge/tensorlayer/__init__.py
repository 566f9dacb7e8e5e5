"""TensorLayer as the book uses it, with its bugs mended."""
