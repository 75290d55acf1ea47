function ndclsetup()
%NDCLSETUP Compile ndcl's MEX file for this MATLAB or Octave.
%   It needs a C compiler, and the right to write in the folder of this file.

  folder = fileparts(mfilename('fullpath'));
  previous = cd(folder);
  back = onCleanup(@() cd(previous));
  clear ndcl ndcl_mex
  found = [dir('mex/*.c'); dir('mex/system/*/*.c')];
  sources = fullfile({found.folder}, {found.name});
  mex('-R2018a', '-output', 'ndcl_mex', sources{:});
  rehash();
end
