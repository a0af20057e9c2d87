"""Whole collections: manifests, batches, training and evaluation."""
