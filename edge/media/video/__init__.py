"""Video files and live streams, which FFmpeg decodes in another process."""
