"""The sizes past which input is refused. All lie well above real use."""

AUDIO_HOURS = 8
SAMPLE_RATES_HZ = (1_000, 768_000)
NOTES = 1_000_000  # As written, and also with every repeat taken.
MEASURES = 200_000  # Likewise.
PARTS = 1_000
XML_BYTES = 500_000_000  # Unpacked.
XML_TAGS = 40_000_000
MIDI_BYTES = 20_000_000
TEXT_SCORE_BYTES = 20_000_000  # ABC and Humdrum.
CONVERTER_SECONDS = 300
TABLE_BYTES = 200_000_000
