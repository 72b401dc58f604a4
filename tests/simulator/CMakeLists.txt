coopt_add_test(simulator_test SOURCES counts_test.cpp faults_test.cpp instructions_test.cpp
                                      matrices_test.cpp
                       tensors_test.cpp
               LIBRARIES coopt_simulator coopt_test_execute)
