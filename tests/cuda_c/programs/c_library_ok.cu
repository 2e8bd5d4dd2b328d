// A tour of C's library and its odder corners on the host. None of it may earn a finding.
#include <stdio.h>
#include <stdarg.h>
#include <setjmp.h>
#include <sys/time.h>
#include <unistd.h>
#include <errno.h>
typedef struct { int n; float v[]; } Flex;
static const char *names[] = {"a", "b, align 4", "@free"}; int A[4], B[4]; extern int C[]; int C[3] = {1,2,3};
jmp_buf jb;
int sum(int n, ...) { va_list ap; va_start(ap, n); int s=0; while(n--) s+=va_arg(ap,int); va_end(ap); return s; }
int cmp(const void *a, const void *b) { return *(int*)a-*(int*)b; }
void bye(void) { puts("bye"); } void jump(int d) { char b[10]; sprintf(b,"%d",d); if (!d) longjmp(jb,1); jump(d-1); }
struct V { float x,y,z; }; V add(V a, V b) { V r = {a.x+b.x,a.y+b.y,a.z+b.z}; return r; }
struct Big { int a[200]; }; Big mk() { Big b; for (int i=0;i<200;i++) b.a[i]=i; return b; } int last(Big b) { return b.a[199]; }
int main(int argc, char *argv[]) {
  atexit(bye); struct timeval tv; gettimeofday(&tv, NULL);
  Flex *f = (Flex*)malloc(sizeof *f + 12); f->v[2]=1; f = (Flex*)realloc(f, 4000); f->v[900]=2; printf("%g\n", f->v[2]+f->v[900]); free(f);
  float *one = (float*)malloc(40) - 1; for (int i=1;i<=10;i++) one[i]=i; free(one+1);
  for (int *p = A+4; p != A;) *--p = 1; int *e = B+4; e[-1]=2; for (int r=1;r<2000;r++) { double vla[r][2]; vla[r-1][1]=r; }
  int q[5]={3,1,2,5,4}; qsort(q,5,sizeof *q,cmp); char *s = strdup(names[1]); char *line=(char*)malloc(2); size_t cap=2; FILE*t=tmpfile(); fputs("hello world\n",t); rewind(t); getline(&line,&cap,t); fclose(t);
  printf("%d %d %s %s %s%d %d %d\n", sum(3,1,2,3), q[4], s, names[2], line, C[2], rand(), isdigit(argv[0][0])); free(s); free(line);
  if (!setjmp(jb)) jump(5); V v = {1,2,3}, vs[2]; vs[1] = add(v, v); Big bs[2]; bs[1] = mk(); printf("%g %d\n", vs[1].z, last(bs[1]));
  void *al; posix_memalign(&al, 4096, 10); printf("%d\n", (int)((size_t)al%4096)); free(al); errno = 0;
  switch (argc) { case 1: puts(argc > 0 && argv[0][0] ? "x" : "y"); break; default: ; }
  char *big = (char*)calloc(300<<20, 1); big[(300<<20)-1]=1; free(big);
  exit(0);
}
