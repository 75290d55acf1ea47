"""What a plan that is kept from one call must not bring into the next."""

import ndcl
import nibabel
import numpy as np


def test_each_result_has_the_header_of_its_own_input():
    for description in (b"first", b"second", b""):
        image = nibabel.Nifti1Image(np.ones((4, 3, 2), "f4"), np.eye(4))
        image.header["descrip"] = description
        nibabel.save(image, "in.nii")
        ndcl.save("out.nii", ndcl.negate(ndcl.load("in.nii")))
        assert nibabel.load("out.nii").header["descrip"] == description


def test_a_repeated_call_tells_the_zeros_apart():
    x = np.float32([1, 2])
    times = ndcl.compile(lambda array, factor: array * factor)
    for zero in (0.0, -0.0, np.float32(0.0), np.float32(-0.0)):
        results = [
            ndcl.ndimage.shift(x, 1, order=0, cval=zero),
            ndcl.ndimage.shift(ndcl.asarray(x), 1, order=0, cval=zero),
            ndcl.pad(x, before=1, border="constant", cval=zero),
            ndcl.multiply(x, zero),
            times(x, zero),
        ]
        assert [np.signbit(np.asarray(one)[0]) for one in results] == [np.signbit(zero)] * 5


def test_memory_is_reused_only_when_no_view_shows_it():
    x = np.ones((600, 500), np.float32)
    row = ndcl.add(x, 1)[7]
    dropped = ndcl.add(x, 2).ctypes.data
    last = ndcl.add(x, 3)
    assert last.ctypes.data == dropped
    assert (row == 2).all()
    assert (last == 4).all()
