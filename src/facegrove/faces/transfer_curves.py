"""The numbers that ITU-T H.273 gives the transfer curves of HDR, in pictures and in video."""

PQ, HLG = 16, 18
HDR_CURVES = PQ, HLG
