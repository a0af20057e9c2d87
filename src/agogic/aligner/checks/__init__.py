"""The third stage: how far can the result be trusted?"""
