function varargout = ndcl_system(name, varargin)
%NDCL_SYSTEM For ndcl's own use: all that differs between operating systems.
%   NDCL_SYSTEM('library', NAME) is the name of a shared library's file.
%   NDCL_SYSTEM('start', WORDS) are the words that start a program without MATLAB's libraries.
%   [STATUS, PRINTED] = NDCL_SYSTEM('run', WORDS) runs it, and no shell reads the words as code.

  calls = struct('library', @library, 'start', @start, 'run', @run_words);
  [varargout{1:max(nargout, 1)}] = calls.(name)(varargin{:});
end

function file = library(name)
  endings = {'.so', '.dylib', '.dll'};
  file = ['lib', name, endings{1 + ismac() + 2 * ispc()}];
end

function words = start(words)
  root = [matlabroot(), '/'];
  if ispc()
    % Windows looks beside a program first, and at last on PATH for ndcl's own library.
    folders = fullfile(fileparts(mfilename('fullpath')), {'../bin', '../../../bin'});
    setenv('PATH', strjoin(unique([strsplit(getenv('PATH'), ';'), folders], 'stable'), ';'));
  end
  if ispc() || strcmp(root, '/usr/')
    return
  end
  settings = {};
  for name = {'LD_LIBRARY_PATH', 'LD_PRELOAD', 'DYLD_LIBRARY_PATH'}
    places = strsplit(getenv(name{1}), ':');
    settings{end + 1} = [name{1}, '=', strjoin(places(~strncmp(places, root, numel(root))), ':')];
  end
  words = [{'/usr/bin/env'}, settings, words];
end

function [status, printed] = run_words(words)
  % The words travel in variables, since MATLAB starts the user's own shell, whichever that is.
  forget = onCleanup(@() cellfun(@(name) setenv(name, ''), {'NDCL_PROGRAM', 'NDCL_LINE'}));
  if ispc()
    % Only the backslashes before a quote are doubled. cmd expands !NAME! after it has read a line.
    quoted = regexprep(words(2:end), {'(\\+)("|$)', '"'}, {'$1$1$2', '\\"'});
    setenv('NDCL_PROGRAM', words{1});
    setenv('NDCL_LINE', sprintf('"%s" ', quoted{:}));
    [status, printed] = system('cmd /d /v:on /s /c ""!NDCL_PROGRAM!" !NDCL_LINE!" 2>&1 <NUL');
  else
    quoted = strrep(start(words), '''', '''"''"''');
    setenv('NDCL_LINE', [sprintf('''%s'' ', quoted{:}), '2>&1']);
    [status, printed] = system('/bin/sh -c ''eval "$NDCL_LINE"'' < /dev/null');
  end
end
