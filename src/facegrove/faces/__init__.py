"""From a picture or a video to aligned faces.

`images` and `video` give pixels, `networks` proposes faces and fits their landmarks, `tracking` follows them
through a video, and `visibility` says which are turned or covered. The modules beside them find, align and prepare the
faces of one picture.
"""
