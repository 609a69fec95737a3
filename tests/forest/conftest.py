import pytest

from facegrove.forest import histogram


@pytest.fixture(scope="module", params=[histogram.LEAST_ROWS, 0], ids=["as usual", "all with histograms"])
def with_and_without_histograms(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(histogram, "LEAST_ROWS", request.param)
        yield
