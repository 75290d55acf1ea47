add_executable(ndcl_sweep sweep.cpp)
target_link_libraries(ndcl_sweep PRIVATE ndcl_internal)
