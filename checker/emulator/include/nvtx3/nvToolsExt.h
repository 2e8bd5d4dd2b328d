// NVTX marks a timeline for a profiler. With no profiler attached its calls do nothing, here as on a GPU.
#pragma once
#pragma clang system_header
#include <stddef.h>
#include <stdint.h>

#define NVTX_VERSION 3
#define NVTX_SUCCESS 0
#define NVTX_NO_PUSH_POP_TRACKING (-2)
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration *nvtxDomainHandle_t;
typedef struct nvtxStringRegistration *nvtxStringHandle_t;
typedef enum nvtxColorType_t { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;
typedef enum nvtxMessageType_t {
    NVTX_MESSAGE_UNKNOWN, NVTX_MESSAGE_TYPE_ASCII, NVTX_MESSAGE_TYPE_UNICODE, NVTX_MESSAGE_TYPE_REGISTERED
} nvtxMessageType_t;
typedef enum nvtxPayloadType_t {
    NVTX_PAYLOAD_UNKNOWN, NVTX_PAYLOAD_TYPE_UNSIGNED_INT64, NVTX_PAYLOAD_TYPE_INT64, NVTX_PAYLOAD_TYPE_DOUBLE,
    NVTX_PAYLOAD_TYPE_UNSIGNED_INT32, NVTX_PAYLOAD_TYPE_INT32, NVTX_PAYLOAD_TYPE_FLOAT
} nvtxPayloadType_t;
typedef union { const char *ascii; const wchar_t *unicode; nvtxStringHandle_t registered; } nvtxMessageValue_t;
typedef struct {
    uint16_t version, size;
    uint32_t category;
    int32_t colorType;
    uint32_t color;
    int32_t payloadType, reserved0;
    union { uint64_t ullValue; int64_t llValue; double dValue; uint32_t uiValue; int32_t iValue; float fValue; } payload;
    int32_t messageType;
    nvtxMessageValue_t message;
} nvtxEventAttributes_t;

#define PF_NVTX static inline __attribute__((always_inline, nodebug))
// A call that takes text has a form for each of the two kinds of string.
#define PF_NVTX_TEXT(Result, name, result, ...)                     \
    PF_NVTX Result name##A(__VA_ARGS__ const char *text) { return result; } \
    PF_NVTX Result name##W(__VA_ARGS__ const wchar_t *text) { return result; }
#define PF_NVTX_EVENT(Result, name, result)                                         \
    PF_NVTX_TEXT(Result, nvtx##name, result, )                                      \
    PF_NVTX Result nvtx##name##Ex(const nvtxEventAttributes_t *event) { return result; } \
    PF_NVTX Result nvtxDomain##name##Ex(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event) { return result; }

PF_NVTX_EVENT(void, Mark, )
PF_NVTX_EVENT(int, RangePush, NVTX_NO_PUSH_POP_TRACKING)
PF_NVTX_EVENT(nvtxRangeId_t, RangeStart, 0)
PF_NVTX int nvtxRangePop(void) { return NVTX_NO_PUSH_POP_TRACKING; }
PF_NVTX int nvtxDomainRangePop(nvtxDomainHandle_t domain) { return NVTX_NO_PUSH_POP_TRACKING; }
PF_NVTX void nvtxRangeEnd(nvtxRangeId_t range) {}
PF_NVTX void nvtxDomainRangeEnd(nvtxDomainHandle_t domain, nvtxRangeId_t range) {}
PF_NVTX void nvtxInitialize(const void *reserved) {}
PF_NVTX void nvtxDomainDestroy(nvtxDomainHandle_t domain) {}
PF_NVTX_TEXT(nvtxDomainHandle_t, nvtxDomainCreate, 0, )
PF_NVTX_TEXT(nvtxStringHandle_t, nvtxDomainRegisterString, 0, nvtxDomainHandle_t domain, )
PF_NVTX_TEXT(void, nvtxNameCategory, , uint32_t category, )
PF_NVTX_TEXT(void, nvtxDomainNameCategory, , nvtxDomainHandle_t domain, uint32_t category, )
PF_NVTX_TEXT(void, nvtxNameOsThread, , uint32_t thread, )

#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxDomainCreate nvtxDomainCreateA
#define nvtxDomainRegisterString nvtxDomainRegisterStringA
#define nvtxNameCategory nvtxNameCategoryA
#define nvtxDomainNameCategory nvtxDomainNameCategoryA
#define nvtxNameOsThread nvtxNameOsThreadA
