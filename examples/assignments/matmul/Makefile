matmul: main.cu matmul.cu matmul.h
	nvcc -O2 -o $@ main.cu matmul.cu

clean:
	rm -f matmul
