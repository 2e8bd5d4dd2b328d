blur: main.o pgm.o blur.o
	nvcc -o $@ $^

%.o: %.c blur.h pgm.h
	$(CC) -O2 -c $<

blur.o: blur.cu blur.h
	nvcc -O2 -c $<

clean:
	rm -f blur *.o out.pgm
