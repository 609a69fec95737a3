"""From recordings and their events to tables of frames, trials and conditions.

`labelling` passes over a video once, and `cache` keeps the result. All the rest works from that.
"""
