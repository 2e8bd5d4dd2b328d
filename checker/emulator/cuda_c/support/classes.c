// What destructors and virtual functions refer to. In a program that cannot throw or ask for a type, none of it is
// used, and these stand-ins spare it the C++ library's build.
#include "support.h"

#ifndef PF_CPP_LIBRARY
enum { CONTINUE_UNWINDING = 8 };
int __gxx_personality_v0(void) { return CONTINUE_UNWINDING; }
enum { CONTINUE_SEARCH_ON_WINDOWS = 1 };
int __gxx_personality_seh0(void) { return CONTINUE_SEARCH_ON_WINDOWS; }
void __cxa_begin_catch(void) { abort(); }
void __cxa_pure_virtual(void) { abort(); }
void _ZSt9terminatev(void) { abort(); }
void _Unwind_Resume(void) { abort(); }
void *_ZTVN10__cxxabiv117__class_type_infoE[3], *_ZTVN10__cxxabiv120__si_class_type_infoE[3],
    *_ZTVN10__cxxabiv121__vmi_class_type_infoE[3];
#endif
