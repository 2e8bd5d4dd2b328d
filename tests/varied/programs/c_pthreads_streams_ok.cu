#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define WORKERS 4
#define EACH 300

struct task { pthread_t thread; int id; long total; };
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static long grand_total;

__global__ void fill(int *a, int first) { a[threadIdx.x] = first + threadIdx.x; }

static void *work(void *arg) {
    struct task *task = (struct task *)arg;
    cudaStream_t stream;
    int *d, *h;
    cudaSetDevice(0);
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaMalloc(&d, EACH * sizeof(int));
    cudaHostAlloc(&h, EACH * sizeof(int), cudaHostAllocDefault);
    fill<<<1, EACH, 0, stream>>>(d, task->id * EACH);
    cudaMemcpyAsync(h, d, EACH * sizeof(int), cudaMemcpyDeviceToHost, stream);
    if (cudaStreamSynchronize(stream) != cudaSuccess) return arg;
    task->total = 0;
    for (int i = 0; i < EACH; i++) task->total += h[i];
    pthread_mutex_lock(&mutex);
    grand_total += task->total;
    pthread_mutex_unlock(&mutex);
    cudaFreeHost(h);
    cudaFree(d);
    cudaStreamDestroy(stream);
    return NULL;
}

int main(void) {
    struct task tasks[WORKERS];
    for (int i = 0; i < WORKERS; i++) { tasks[i].id = i; pthread_create(&tasks[i].thread, NULL, work, &tasks[i]); }
    for (int i = 0; i < WORKERS; i++) {
        void *failed;
        pthread_join(tasks[i].thread, &failed);
        if (failed) return 2;
        printf("worker %d: %ld\n", i, tasks[i].total);
    }
    return grand_total != 1199L * 1200 / 2;
}
