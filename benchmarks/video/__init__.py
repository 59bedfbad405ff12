"""Video files and live streams: python -m benchmarks.video --help"""
