scan: main.o scan.o
	nvcc -o $@ $^

main.o: main.cpp scan.h
	$(CXX) -O2 -c $<

scan.o: scan.cu scan.h
	nvcc -O2 -c $<

clean:
	rm -f scan *.o
