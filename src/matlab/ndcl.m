function B = ndcl(A, steps, varargin)
%NDCL Apply ndcl's steps to an array, on an OpenCL device.
%   B = NDCL(A, 'mean size=3') filters the numeric or logical array A. The
%   steps are those of the command "ndcl run", and "ndcl ops" lists them.
%   Their axes and positions count from 0.
%
%   B = NDCL(A, STEPS, '--device', 'cpu') passes options to that command.
%
%   The arrays travel through files in TEMPDIR.

  narginchk(2, Inf);
  if ~(isnumeric(A) || islogical(A))
    error('ndcl:input', 'ndcl: A must be a numeric or logical array, not a %s', class(A));
  end
  if ~all(cellfun(@(word) ischar(word) || isa(word, 'string'), [{steps}, varargin]))
    error('ndcl:input', 'ndcl: steps and options must be text, as in ndcl(A, ''mean size=3'')');
  end
  folder = tempname();
  mkdir(folder);
  cleanup = onCleanup(@() remove(folder));
  source = fullfile(folder, 'in.mat');
  result = fullfile(folder, 'out.mat');

  % -v6 is not compressed, and so the fastest, but it ends at 2 GiB.
  about = whos('A');
  if about.bytes < 2^31 - 256
    save(source, 'A', '-v6');
  elseif exist('OCTAVE_VERSION', 'builtin')
    error('ndcl:input', 'ndcl: Octave cannot save 2 GiB in a MAT file; use fwrite and the command');
  else
    save(source, 'A', '-v7.3', '-nocompression');
  end

  words = [{command(), 'run'}, varargin, {'--', source, result, steps}];
  words = cellfun(@quote, words, 'UniformOutput', false);
  [status, printed] = in_posix_shell([library_path(), sprintf(' %s', words{:}), ' 2>&1']);
  if status ~= 0
    error('ndcl:failed', '%s', strtrim(printed));
  end
  % What steps such as align report.
  fprintf('%s', regexprep(printed, '(^|\n)wrote [^\n]*\n', '$1'));
  loaded = load(result);
  B = loaded.A;
end

function [status, printed] = in_posix_shell(line)
  % MATLAB starts the user's own shell, and tcsh reads quotes and 2>&1 differently.
  % It leaves a variable as it is, so the line travels in one.
  setenv('NDCL_LINE', line);
  forget = onCleanup(@() setenv('NDCL_LINE', ''));
  [status, printed] = system('/bin/sh -c ''eval "$NDCL_LINE"'' < /dev/null');
end

function path = command()
  % The one that was installed with this file, or else the one on PATH.
  path = fullfile(fileparts(mfilename('fullpath')), '..', '..', '..', 'bin', 'ndcl');
  if exist(path, 'file') ~= 2
    path = 'ndcl';
  end
end

function setting = library_path()
  % MATLAB puts its own, older, system libraries first.
  folders = strsplit(getenv('LD_LIBRARY_PATH'), ':');
  if ~exist('OCTAVE_VERSION', 'builtin')
    folders = folders(~strncmp(folders, matlabroot(), numel(matlabroot())));
  end
  setting = ['env ', quote(['LD_LIBRARY_PATH=', strjoin(folders, ':')])];
end

function quoted = quote(word)
  quoted = ['''', strrep(char(word), '''', '''"''"'''), ''''];
end

function remove(folder)
  for name = {'in.mat', 'out.mat'}
    if exist(fullfile(folder, name{1}), 'file')
      delete(fullfile(folder, name{1}));
    end
  end
  rmdir(folder);
end
