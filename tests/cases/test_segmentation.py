"""Chapter 11: folders of scans."""

import tracemalloc

import nibabel
import numpy as np
import pytest

from tlbook.datasets.patients import find_patients, split
from tlbook.lessons.scans import Scans, dice_and_iou, save_mask
from tlbook.messages import TlbookError

SHAPE = (40, 48, 12)


def save(path, values):
    path.parent.mkdir(parents=True, exist_ok=True)
    nibabel.save(nibabel.Nifti1Image(np.asarray(values, np.int16), np.diag([2, 1, 3, 1])), path)


def labels():
    mask = np.zeros(SHAPE)
    mask[5:20, 10:40, 3:9] = 2
    mask[8:12, 15:20, 4:6] = 4
    return mask


def brats(folder, count):
    for number in range(1, count + 1):
        name = f"Brats17_X_{number}"
        place = folder / ("HGG" if number % 2 else "LGG") / name
        for channel, kind in enumerate(["flair", "t1", "t1ce", "t2"], 1):
            save(place / f"{name}_{kind}.nii.gz", labels() * channel + number)
        save(place / f"{name}_seg.nii.gz", labels())
    (folder / "survival_data.csv").write_text("Brats17ID,Age,Survival")
    return str(folder)


def test_a_brats_folder_is_split_by_patient(tmp_path):
    patients = find_patients(brats(tmp_path / "数据", 12))
    assert {tuple(path.name.split("_")[-1] for path in one.images) for one in patients} == {
        ("flair.nii.gz", "t1.nii.gz", "t1ce.nii.gz", "t2.nii.gz")
    }
    assert all(path.parent == one.mask.parent for one in patients for path in one.images)  # X_1 is not X_10
    parts = split(patients)
    assert (list(map(len, parts)), {one for part in parts for one in part}) == ([8, 2, 2], set(patients))
    assert split(patients[::-1]) == parts

    scans = Scans(parts[0], 32, label=4)
    assert scans.mask(patients[0]).sum() == 4 * 5 * 2
    slices = np.concatenate(list(scans.batches(parts[0], 10)))
    assert slices.shape == (8 * 12, 32, 32, 5)
    assert np.abs(slices[..., :4].mean(axis=(0, 1, 2))).max() < 0.05


def test_images_and_masks_in_two_folders(tmp_path, capsys):
    for name in ("甲.nii", "b.nii.gz", "c.nii.gz"):
        save(tmp_path / "imagesTr" / name, np.stack([labels()] * 2, axis=3))
        save(tmp_path / "labelsTr" / name, labels())
    (tmp_path / "imagesTr/b.nii.gz").rename(tmp_path / "imagesTr/B.NII.GZ")
    save(tmp_path / "imagesTs/unlabelled.nii.gz", labels())
    patients = find_patients(".")
    assert [one.n_channels for one in patients] == [2, 2, 2]
    assert "unlabelled.nii.gz" in capsys.readouterr().out

    scans = Scans(patients, 96, None)
    predicted = scans.predicted(patients[0], lambda images: (images[..., :1] > 0.7).astype(float), 5)
    assert dice_and_iou(predicted, scans.mask(patients[0]))[0] > 0.95
    save_mask(patients[0], scans.mask(patients[0]))
    saved = nibabel.load(f"masks/{patients[0].name}_predicted.nii.gz")
    assert (saved.get_fdata() == (labels() > 0)).all() and saved.affine[2, 2] == 3


def test_a_fault_names_its_file(tmp_path):
    folder = brats(tmp_path, 3)
    with pytest.raises(TlbookError, match="label 3"):
        Scans(find_patients(folder), 32, 3)
    t2 = tmp_path / "HGG/Brats17_X_3/Brats17_X_3_t2.nii.gz"
    for damage, message in [
        (lambda: save(t2, np.zeros((4, 4, 4))), r"X_3_t2.nii.gz has the shape \(4, 4, 4\)"),
        (lambda: t2.write_text("<html>"), "X_3_t2.nii.gz cannot be read"),
        (t2.unlink, "X_3_seg.nii.gz has 3 channel"),
    ]:
        damage()
        with pytest.raises(TlbookError, match=message):
            find_patients(folder)


def test_scores():
    first, second = np.array([1, 1, 1, 0], bool), np.array([0, 1, 1, 1], bool)
    assert dice_and_iou(first, second) == (2 / 3, 1 / 2)
    assert dice_and_iou(first, ~first) == (0, 0)


def test_memory_is_flat_at_ten_times_the_volumes(tmp_path):
    def peak(patients):
        tracemalloc.start()
        assert sum(map(len, Scans(patients, 48, None).batches(patients, 10))) == 12 * len(patients)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    patients = find_patients(brats(tmp_path, 80))
    assert peak(patients) < 1.2 * peak(patients[:8])
