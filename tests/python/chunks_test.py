import dask.array as da
import ndcl
import numpy as np
import pytest
import zarr
from dask.distributed import Client, LocalCluster
from support.peers import assert_same, random_values


@pytest.mark.parametrize(
    ("steps", "blocks"),
    [
        ("max size=5,4,1 border=mirror", (4, 3, 2)),
        ("max size=5,4,1 border=wrap multiply value=@mask", (4, 3, 2)),
        ("reduce op=max axes=1", (5, 1, 2)),
        ("crop shape=21,0,0 start=0,2,0", (1, 1, 2)),
        ("max size=5mm", (4, 3, 2)),
    ],
)
def test_chunks_give_the_whole_run(steps, blocks):
    values = random_values((21, 18, 4), "int16")
    given = {"axes": "x,y,time", "spacing": (1, 2, 3)}
    given |= {"mask": values[..., 0] > 0} if "@mask" in steps else {}
    result = ndcl.run_in_chunks(da.from_array(values, (5, 6, 2)), steps, **given)
    assert result.numblocks == blocks
    assert_same(result.compute(), ndcl.run(values, steps, **given))


def test_a_cluster_filters_one_zarr_into_another(real_data):
    source = zarr.open_array(real_data / "microscopy/ome/tubhiswt4D_sub.zarr/0", mode="r")
    steps = ndcl.Pipeline("gaussian sigma=2 axes=3,4 subtract value=@in max size=3 axes=0")
    cluster = LocalCluster(n_workers=2, threads_per_worker=2, dashboard_address=None)
    with cluster, Client(cluster):
        result = ndcl.run_in_chunks(da.from_zarr(source, chunks=(2, 1, 1, 256, 128)), steps)
        assert result.npartitions == 8
        result.to_zarr("out.zarr")
    assert_same(np.asarray(zarr.open_array("out.zarr")), steps(source[...]))
