// A child can use CUDA only if its parent had not.
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
void in_a_child(const char *when) {
    int *d, status;
    fflush(stdout);
    if (!fork()) {
        alarm(20);
        cudaError_t error = cudaMalloc(&d, 4);
        printf("%s: %s\n", when, cudaGetErrorName(error));
        if (!error) cudaFree(d);
        fflush(stdout), _exit(7);
    }
    wait(&status);
    printf("status %d\n", WEXITSTATUS(status));
}
int main() {
    in_a_child("before");
    cudaFree(0);
    in_a_child("after");
}
