"""The listings as text: their catalogue, source, parameters and notebooks."""
