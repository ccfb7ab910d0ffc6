"""Data sets, training, proofs and experiments for codemend."""
