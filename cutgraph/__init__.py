"""Hours of footage, one song and one sentence in; a montage cut on the beat out."""
