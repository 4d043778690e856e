// The stalls that d3d11.c can be ordered to have. Each lasts for the milliseconds that it is given.

#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum { kPageBytes = 4096, kSaveBytes = 65536 };

static HANDLE level_file;
static HANDLE save_file;
static CRITICAL_SECTION job_lock;
static HANDLE job_given;
static HANDLE job_begun;
static HANDLE job_done;
static int job_ms;

static double unix_ms(void) {
    const double ms_from_1601_to_1970 = 11644473600e3;
    FILETIME time;
    GetSystemTimePreciseAsFileTime(&time);
    const ULARGE_INTEGER ticks = {.LowPart = time.dwLowDateTime, .HighPart = time.dwHighDateTime};
    return (double)ticks.QuadPart / 1e4 - ms_from_1601_to_1970;
}

__attribute__((noinline)) static void find_path(int ms) {
    const double end = unix_ms() + ms;
    volatile int position = 0;
    while (unix_ms() < end) {
        for (int step = 0; step < 20000; ++step) {
            position = (position * 31 + step) % 1009;
        }
    }
}

// Wine gives a thread's description to the kernel as its name. MinGW does not declare the call.
static void name_thread(const WCHAR* name) {
    typedef HRESULT(WINAPI * Describe)(HANDLE, const WCHAR*);
    void* describe = GetProcAddress(GetModuleHandleA("kernel32"), "SetThreadDescription");
    ((Describe)describe)(GetCurrentThread(), name);
}

static DWORD WINAPI work(void* unused) {
    (void)unused;
    name_thread(L"field-worker");
    while (WaitForSingleObject(job_given, INFINITE) == WAIT_OBJECT_0) {
        EnterCriticalSection(&job_lock);
        SetEvent(job_begun);
        find_path(job_ms);
        LeaveCriticalSection(&job_lock);
        SetEvent(job_done);
    }
    return 0;
}

static void begin_job(int ms) {
    job_ms = ms;
    SetEvent(job_given);
    WaitForSingleObject(job_begun, INFINITE);
}

static void take_lock(int ms) {
    begin_job(ms);
    EnterCriticalSection(&job_lock);
    LeaveCriticalSection(&job_lock);
    WaitForSingleObject(job_done, INFINITE);
}

static void wait_for_worker(int ms) {
    begin_job(ms);
    WaitForSingleObject(job_done, INFINITE);
}

static void sleep_for(int ms) {
    Sleep(ms);
}

static void save(int ms) {
    static const char kState[kSaveBytes];
    const double end = unix_ms() + ms;
    while (unix_ms() < end) {
        DWORD written = 0;
        SetFilePointer(save_file, 0, NULL, FILE_BEGIN);
        WriteFile(save_file, kState, sizeof kState, &written, NULL);
        FlushFileBuffers(save_file);
    }
}

static void read_level(int ms) {
    const double end = unix_ms() + ms;
    const DWORD pages = GetFileSize(level_file, NULL) / kPageBytes;
    while (unix_ms() < end) {
        char page[kPageBytes];
        DWORD read = 0;
        SetFilePointer(level_file, (LONG)(rand() % pages * kPageBytes), NULL, FILE_BEGIN);
        ReadFile(level_file, page, sizeof page, &read, NULL);
    }
}

static HANDLE open_data(const char* name, DWORD access) {
    char path[MAX_PATH];
    snprintf(path, sizeof path, "Z:%s/%s", getenv("FIELD_DATA"), name);
    return CreateFileA(path, access, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL);
}

static BOOL prepare_stalls(void) {
    InitializeCriticalSection(&job_lock);
    job_given = CreateEventA(NULL, FALSE, FALSE, NULL);
    job_begun = CreateEventA(NULL, FALSE, FALSE, NULL);
    job_done = CreateEventA(NULL, FALSE, FALSE, NULL);
    CloseHandle(CreateThread(NULL, 0, work, NULL, 0, NULL));
    level_file = open_data("level.pak", GENERIC_READ);
    save_file = open_data("save.dat", GENERIC_WRITE);
    return level_file != INVALID_HANDLE_VALUE && save_file != INVALID_HANDLE_VALUE;
}

typedef void (*Stall)(int ms);

// Returns NULL if there is none of that name.
static Stall stall_called(const char* name) {
    static const struct {
        const char* name;
        Stall stall;
    } kStalls[] = {
        {"find_path", find_path}, {"sleep", sleep_for},
        {"take_lock", take_lock}, {"wait_for_worker", wait_for_worker},
        {"save", save},           {"read_level", read_level},
    };
    for (size_t index = 0; index < ARRAYSIZE(kStalls); ++index) {
        if (strcmp(kStalls[index].name, name) == 0) {
            return kStalls[index].stall;
        }
    }
    return NULL;
}
