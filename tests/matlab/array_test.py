"""ndclArray in Octave: its results beside Octave's own, and its life in a session."""

import os
import signal
import subprocess
from pathlib import Path

import nibabel
import numpy as np
import pytest
from conftest import ROOT, TOOLBOX

HERE = Path(__file__).parent
PRELUDE = f"pkg load image; addpath('{HERE}', '{ROOT / 'examples'}');"
SEED = int(os.environ.get("NDCL_TEST_SEED", "1"))

pytestmark = pytest.mark.skipif(not (TOOLBOX / "ndcl_mex.mex").exists(), reason="no MEX file")


@pytest.fixture
def run(octave):
    return lambda script: octave(PRELUDE + script, TOOLBOX)


@pytest.fixture(params=["0", "1"], ids=["here", "apart"])
def _either_process(request, monkeypatch):
    monkeypatch.setenv("NDCL_OWN_PROCESS", request.param)


def test_each_function_agrees_with_octave(run):
    lines = (HERE / "cases.txt").read_text().splitlines()
    Path("cases.txt").write_text("\n".join(line for line in lines if line[0] != "#"))
    script = """cases = strsplit(fileread('cases.txt'), "\\n");
                disp(disagreements(cases, seeded_arrays(1), false))"""
    assert run(script) == "0\n"


def test_random_expressions_agree_with_octave(run):
    script = f"v = seeded_arrays({SEED}); disp(disagreements(random_cases(v, 30, 3), v, false))"
    assert run(script) == "0\n"


def test_random_subscripts_agree_with_octave(run):
    script = f"v = seeded_arrays({SEED}); disp(disagreements(random_subscripts(v, 60), v, false))"
    assert run(script) == "0\n"


def test_array_code_is_fused(run):
    printed = run("A = ndclArray(rand(9)); explain(exp(-abs(A' * 2 - circshift(A, 1)) .^ 2))")
    assert len(printed.splitlines()) == 1 and "exp" in printed


def test_cg_sense_restores_a_real_scan(run, real_data):
    script = f"""
        k = squeeze(ndclread('{real_data}/kspace/espirit/und2x2.cfl'));
        x = cg_sense(k, 20, 30);
        plain = cg_sense(gather(k), 20, 30);
        assert(class(x), 'ndclArray');
        assert(gather(x), plain, 1e-4 * max(abs(plain(:))));
        rss = @(k) sqrt(sumsq(fftshift(ifft2(gather(k))), 3))(:);
        truth = rss(squeeze(ndclread('{real_data}/kspace/espirit/full.cfl')));
        printf('%g ', vecnorm([abs(plain(:)), rss(k)] - truth) / norm(truth));
    """
    restored, aliased = map(float, run(script).split())
    assert restored < 0.1 and restored < aliased / 2


@pytest.mark.usefixtures("_either_process")
def test_files_keep_axes_and_spacing(run):
    values = np.random.default_rng(0).random((12, 10, 8), np.float32)
    Path("sub").mkdir()
    nibabel.save(nibabel.Nifti1Image(values, np.diag([2, 2, 3, 1])), "sub/in.nii")
    script = """
        ndclArray([1 2]); cd sub
        [A, info] = ndclread('in.nii');
        assert({info.axes, info.spacing}, {{'x', 'y', 'z'}, [2 2 3]});
        B = ndcl(2 * A, 'gaussian', 'fwhm', '6mm');
        assert(gather(B), ndcl(2 * gather(A), 'gaussian fwhm=6mm', '--axes', 'x,y,z', ...
                               '--spacing', [2 2 3]), 1e-6);
        assert(gather(ndcl(A, 'multiply', 'value', A > 0.5)), gather(A .* (A > 0.5)));
        ndclwrite('out.nii', A + 1);
        ndclwrite('like.nii', gather(A) + 1, 'like', A);
        try, ndcl(A, 'abs', '--memory', '1M'); catch failure, disp(failure.identifier); end
    """
    assert run(script) == "ndcl:gather\n"
    for name in ("out", "like"):
        image = nibabel.load(f"sub/{name}.nii")
        assert image.header.get_zooms() == (2, 2, 3)
        assert np.array_equal(image.get_fdata(), values + 1)


def test_saving_an_array_is_refused(run):
    script = """
        A = ndclArray([1 2]);
        try, save('kept.txt', 'A'); catch failure, disp(failure.identifier); end
        try, save('-v7', 'kept.mat', 'A'); catch, disp('refused'); end
    """
    assert run(script).split() == ["ndcl:gather", "refused"]


def test_questions_are_answered(run):
    printed = run("ndcl('ops'), ndcl('help', 'gaussian'), ndcl('devices')")
    assert all(words in printed for words in ["watershed", "'sigma'", "double precision"])


@pytest.mark.usefixtures("_either_process")
def test_a_long_loop_stays_flat(run):
    script = """
        function kilobytes = resident()
          own = sprintf('/proc/%d/task/%d/children', getpid(), getpid());
          kilobytes = 0;
          for process = [getpid(), sscanf(fileread(own), '%d')']
            status = fileread(sprintf('/proc/%d/status', process));
            kilobytes += sscanf(status(strfind(status, 'VmRSS'):end), 'VmRSS: %d', 1);
          end
        end
        A = ndclArray(zeros(64, 'single')); Z = ndclArray([1i 2]);
        for i = 1:100000
          A = A + 1;
          if mod(i, 100) == 0, B = ndclArray(ones(256)); end
          if mod(i, 10) == 0, z = gather(Z); n = size(Z); end
          if mod(i, 5000) == 0, sizes(i / 5000) = resident(); end
        end
        printf('%d ', median(diff(sizes)), A(1));
    """
    growth, total = map(int, run(script).split())
    # The least that malloc gives, in each round, is 156 KiB in each stretch. The few B's that come
    # and go, and a driver's queue, change only some stretches.
    assert total == 100000 and growth < 120


@pytest.mark.usefixtures("_either_process")
def test_arrays_keep_their_values_as_others_come_and_go(run):
    script = """
        A = ndclArray([1 2 3]);
        for i = 1:300, C{i} = A + i; end
        C(1:2:end) = {[]};
        for i = 1:2:300, C{i} = A - i; end
        printf('%d ', gather(C{299}), gather(C{300}(2:3)([2 1])));
        try, ndclArray(5, []); catch problem, disp(problem.identifier); end
    """
    assert run(script).split() == ["-298", "-297", "-296", "303", "302", "ndcl:input"]


@pytest.mark.usefixtures("_either_process")
def test_clearing_spares_what_is_left(run):
    script = """
        function B = kept(A)
          persistent held
          mlock();
          if nargin > 0, held = A; end
          B = held;
        end
        A = ndclArray([1 2]); kept(A + 1);
        clear all
        disp(gather(kept() + 1));
        kept([]);
        clear all
        clear functions
        disp(gather(ndclArray([5 6]) + 1));
    """
    assert run(script).split() == list("3467")


@pytest.mark.usefixtures("_either_process")
def test_ctrl_c_ends_the_work_and_spares_the_arrays():
    script = f"""
        A = ndclArray([1 2]) + 1;
        load('{ROOT}/data/kspace.mat');
        K = ndclArray(kspace);
        ndcl(K, 'cs iterations=2', '--axes', 'x,y,coil');
        unwind_protect
          disp('started'); fflush(stdout);
          ndcl(K, 'cs iterations=100000 tolerance=0', '--axes', 'x,y,coil');
          disp('finished');
        unwind_protect_cleanup
          disp(gather(A + 1));
        end_unwind_protect
    """
    words = ["timeout", "200", "octave-cli", "--norc", "--path", TOOLBOX, "--eval", script]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as session:
        assert session.stdout.readline() == "started\n"
        with pytest.raises(subprocess.TimeoutExpired):
            session.wait(1)
        (interpreter,) = (
            Path(f"/proc/{session.pid}/task/{session.pid}/children").read_text().split()
        )
        os.kill(int(interpreter), signal.SIGINT)
        assert session.stdout.read().split() == ["3", "4"]


def test_the_end_of_the_engine_is_an_error(run, monkeypatch):
    monkeypatch.setenv("NDCL_OWN_PROCESS", "1")
    script = """
        A = ndclArray([1 2]);
        kill(str2double(fileread(sprintf('/proc/%d/task/%d/children', getpid(), getpid()))), 9);
        for i = 1:2, try, gather(A); catch failure, disp(failure.message); end, end
        disp(gather(ndclArray([1 2]) + 1));
    """
    printed = run(script)
    assert printed.count("has ended") == 2 and printed.split()[-2:] == ["2", "3"]


def test_it_works_beside_an_old_libstdcxx(run, monkeypatch):
    """NDCL_OLD_LIBRARIES may name a prefix with a real one. MATLAB R2024a's is that of GCC 10."""
    root = Path(os.environ.get("NDCL_OLD_LIBRARIES", "matlab")).resolve()
    if not root.exists():
        (root / "lib").mkdir(parents=True)
        Path("old.map").write_text("GLIBCXX_3.4.28 { *; };")
        words = ["cc", "-shared", "-xc", os.devnull, "-Wl,--version-script=old.map"]
        subprocess.run([*words, "-o", root / "lib/libstdc++.so.6"], check=True)

    def needs(file):
        environment = os.environ | {"LD_LIBRARY_PATH": str(root / "lib")}
        done = subprocess.run(
            ["ldd", file], capture_output=True, text=True, env=environment, check=True
        )
        return done.stdout + done.stderr

    assert "not found" in needs(TOOLBOX / "engine/libndcl_engine.so")
    assert [
        line.split()[0] for line in needs(TOOLBOX / "ndcl_mex.mex").splitlines() if "=>" in line
    ] == ["libc.so.6"]

    # Octave itself cannot start with that library, so it is only what Octave starts that meets it.
    Path("matlabroot.m").write_text(f"function root = matlabroot(), root = '{root}'; end")
    monkeypatch.setenv("NDCL_OWN_PROCESS", "1")
    script = f"""
        setenv('LD_LIBRARY_PATH', '{root}/lib');
        disp([gather(ndclArray([1 2]) + 1), ndcl([-4 5], 'abs')]);
        disp(ndcl([6 -7], 'abs', '--memory', '1M'));
    """
    assert run(script).split() == list("234567")
