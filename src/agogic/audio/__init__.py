"""Decoding, spectra, tuning and onsets."""
