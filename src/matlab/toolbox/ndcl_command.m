function B = ndcl_command(A, steps, varargin)
%NDCL_COMMAND What NDCL does, by way of the command and of files in TEMPDIR.
%   NDCL calls it where the MEX file cannot be loaded, and for an option that
%   only the command has. It has one output.

  narginchk(2, Inf);
  if ~is_text(steps)
    refuse_options();
  end
  folder = tempname();
  mkdir(folder);
  cleanup = onCleanup(@() remove(folder));
  source = store(A, 'A', folder);
  result = fullfile(folder, 'out.mat');

  [options, operands, steps] = read_pairs(varargin, char(steps), folder);
  [method, rest] = strtok(steps);
  words = {command(), 'run'};
  if any(strcmp(method, {'rss', 'grappa', 'combine', 'sense', 'cs'}))
    % The method's parameters end where the next step starts.
    split = regexp([rest, ' end'], '\s[^\s=]+(\s|$)', 'once');
    [words{2}, method, rest] = deal('recon', [method, rest(1:split - 1)], rest(split:end));
  else
    [method, rest] = deal('', steps);
  end
  words = [words, options, {'--', source, result, strtrim([method, operands, ' ', rest])}];
  [status, printed] = ndcl_system('run', words);
  if status ~= 0
    error('ndcl:failed', '%s', strtrim(printed));
  end
  for note = regexp(printed, '(?<=^note: )[^\n]*', 'match', 'lineanchors')
    warning('ndcl:note', 'ndcl: %s', note{1});
  end
  % What steps such as align report.
  fprintf('%s', regexprep(printed, '^(wrote|note:) [^\n]*\n', '', 'lineanchors'));
  if exist(result, 'file')
    loaded = struct2cell(load(result));
    B = loaded{1};
  elseif nargout > 0
    B = [];
  end
end

function [options, operands, steps] = read_pairs(given, steps, folder)
  % An array becomes a file, and one with a name also the steps that give it that name.
  options = {};
  operands = '';
  arrays = {'--mask', '--maps', '--trajectory', '--density', '--noise'};
  while ~isempty(given)
    if ~is_text(given{1})
      refuse_options();
    end
    name = char(given{1});
    is_option = strncmp(name, '-', 1);
    if is_option && (numel(given) == 1 || strncmp(given{2}, '--', 2))
      options{end + 1} = name;
      given(1) = [];
      continue
    elseif numel(given) == 1 || ~(is_option || isvarname(name))
      refuse_options();
    end
    value = given{2};
    given(1:2) = [];
    if is_option
      options = [options, {name, as_text(value, name, folder, any(strcmp(name, arrays)))}];
    elseif ~isempty(regexp(steps, ['@', name, '(\W|$)'], 'once'))
      file = store(value, name, folder);
      operands = [operands, ' use from=', quote(file), ' keep as=', name, ' use from=@in'];
    else
      is_array = ~isscalar(value) && any(strcmp(name, {'value', 'mask', 'with', 'psf', 'weights'}));
      steps = [steps, ' ', name, '=', quote(as_text(value, name, folder, is_array))];
    end
  end
end

function text = as_text(value, role, folder, is_array)
  if is_text(value)
    text = char(value);
  elseif is_array || ~isvector(value) || ~isreal(value) || (islogical(value) && ~isscalar(value))
    text = store(value, role, folder);
  elseif islogical(value)
    text = mat2str(value);
  else
    text = sprintf(',%.17g', value);
    text = text(2:end);
  end
end

function file = store(A, role, folder)
  if ~(isnumeric(A) || islogical(A))
    error('ndcl:input', 'ndcl: %s must be a numeric or logical array, not a %s', role, class(A));
  end
  if isobject(A)
    error('ndcl:gather', 'ndcl: an option of the command takes plain arrays; call gather first');
  end
  file = [tempname(folder), '.mat'];
  % -v6 is not compressed, and so the fastest, but it ends at 2 GiB.
  about = whos('A');
  if about.bytes < 2^31 - 256
    save(file, 'A', '-v6');
  elseif exist('OCTAVE_VERSION', 'builtin')
    error('ndcl:input', 'ndcl: Octave cannot save 2 GiB in a MAT file; use fwrite and the command');
  else
    save(file, 'A', '-v7.3', '-nocompression');
  end
end

function answer = is_text(value)
  answer = ischar(value) || isa(value, 'string');
end

function refuse_options()
  error('ndcl:input', 'ndcl: give steps and then pairs, as in ndcl(A, ''mean'', ''size'', 3)');
end

function path = command()
  % The one that was installed with this file, or else the one on PATH.
  path = fullfile(fileparts(mfilename('fullpath')), '..', '..', '..', 'bin', 'ndcl');
  if exist(path, 'file') ~= 2 && exist([path, '.exe'], 'file') ~= 2
    path = 'ndcl';
  end
end

function quoted = quote(word)
  quoted = ['''', strrep(char(word), '''', '''"''"'''), ''''];
end

function remove(folder)
  for entry = dir(folder)'
    if ~entry.isdir
      delete(fullfile(folder, entry.name));
    end
  end
  rmdir(folder);
end
