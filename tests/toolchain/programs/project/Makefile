CUDA_DIR := /usr/local/cuda-11.8
NVCC := $(CUDA_DIR)/bin/nvcc
CXX = /usr/bin/g++ -m64
CPPFLAGS = -Iinclude -I$(CUDA_HOME)/include -MMD -MP
NVCCFLAGS = --optimize 3 -gencode arch=compute_70,code=sm_70 -Xcompiler -Wall,-fPIC -Xptxas=-v -DOFFSET=1
VPATH = src

lab: main.o device.o libscale.a libnumbers.so
	$(CXX) -o $@ main.o device.o -L. -lscale -lnumbers -L$(CUDA_DIR)/lib64 -lcudart -lcurand -lm -Wl,-rpath,.

%.o: %.cu
	$(NVCC) $(CPPFLAGS) $(NVCCFLAGS) -dc $<

device.o: scale.o times.o
	$(NVCC) -dlink $^ -o $@

libscale.a: scale.o times.o
	ar rcs $@ $?
	ranlib $@

libnumbers.so: numbers.o
	$(CC) -shared -o $@ $^

-include *.d
