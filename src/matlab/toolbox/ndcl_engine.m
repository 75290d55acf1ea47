function [library, server] = ndcl_engine()
%NDCL_ENGINE For ndcl's own use: the library to load, or else the command to start.
%   MATLAB brings its own libstdc++, HDF5 and others, in versions that ndcl and
%   the drivers cannot use. So there the device has a process of its own.

  toolbox = fileparts(mfilename('fullpath'));
  % The methods nan and inf lie apart from NaN and Inf, for disks on which case does not count.
  addpath(fullfile(toolbox, 'lowercase'));
  folder = fullfile(toolbox, 'engine');
  library = fullfile(folder, ndcl_system('library', 'ndcl_engine'));
  if ~exist('OCTAVE_VERSION', 'builtin') || strcmp(getenv('NDCL_OWN_PROCESS'), '1')
    library = '';
  end
  server = ndcl_system('start', {fullfile(folder, 'ndcl_server')});
end
