foreach(name arrays encoding files non_uniform search slabs solvers sweep transfers)
  add_executable(ndcl_${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(ndcl_${name} PRIVATE ndcl_internal)
endforeach()
