"""TensorFlow 1's names and behaviour, on today's TensorFlow."""
