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
