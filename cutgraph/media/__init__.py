"""Reading media with PyAV: probing, frames, samples, subtitles and contact sheets."""
