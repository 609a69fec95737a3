"""Can 60,000 images be scanned in 2 GB, and is a cascade on the result more accurate than one on the pixels?

The images are FER2013's training and test faces, scaled to 28×28 and mirrored; the validation faces are scored.
The peak is the whole process's resident memory, which Linux and macOS report.
"""

import resource
import sys
from pathlib import Path

import cv2
import numpy as np
from common import THREADS, load_kernels, parser_for, timed

from facegrove import CascadeForestClassifier, MultiGrainedScanner, load_dataset
from facegrove.deep.shares import with_shares
from facegrove.faces.images import read_image

SIDE = 28


def small_faces(folder: Path) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The images, their labels and their splits."""
    samples = load_dataset(folder).samples
    faces = (read_image(sample.source)[..., 0] for sample in samples)
    images = np.stack([cv2.resize(face, (SIDE, SIDE), interpolation=cv2.INTER_AREA) for face in faces])
    return images, np.array([sample.label for sample in samples]), np.array([sample.split for sample in samples])


def peak_gigabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def main() -> None:
    parser = parser_for(__doc__, "fer2013")
    parser.add_argument("--images", type=int, default=60_000, help="how many to scan, counting mirrored copies")
    parser.add_argument("--max-patches", type=int, default=1_500_000, help="for each tree; more is more accurate")
    parser.add_argument("--learners", nargs="+", default=["random", "extra", "logistic"], help="for every cascade")
    parser.add_argument("--layers", type=int, default=1, help="the most layers of every cascade")
    arguments = parser.parse_args()
    load_kernels()
    faces, labels, splits = small_faces(arguments.fer2013)
    scored = splits == "validation"
    rows = np.random.default_rng(0).permutation(np.flatnonzero(~scored))[: arguments.images // 2]
    images, y, groups = np.r_[faces[rows], faces[rows, :, ::-1]], np.tile(labels[rows], 2), np.tile(rows, 2)
    print(f"{len(images):,} images; peak before fitting {peak_gigabytes():.2f} GB", flush=True)

    scanner = MultiGrainedScanner((7, 10, 14), stride=2, pool_size=2, n_estimators=30, min_samples_leaf=10)
    scanner.set_params(max_patches=arguments.max_patches, n_jobs=THREADS, random_state=0)
    seconds, both = timed(lambda: with_shares(images, scanner.fit_transform(images, y, groups=groups)))
    new = with_shares(faces[scored], scanner.transform(faces[scored]))
    print(f"Scanning: {seconds:.0f} s, peak {peak_gigabytes():.2f} GB", flush=True)

    inputs = {"scanned features": np.s_[:, SIDE**2 :], "pixels": np.s_[:, : SIDE**2], "both": np.s_[:, :]}
    for name, columns in inputs.items():
        cascade = CascadeForestClassifier(arguments.learners, cv=3, calibrated=True, max_layers=arguments.layers)
        cascade.set_params(n_estimators=100, n_jobs=THREADS, random_state=0).fit(both[columns], y, groups=groups)
        accuracy = cascade.score(new[columns], labels[scored])
        print(f"A cascade on {name}: {accuracy:.2%}, peak so far {peak_gigabytes():.2f} GB", flush=True)


if __name__ == "__main__":
    main()
