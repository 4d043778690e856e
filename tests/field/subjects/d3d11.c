// A Direct3D 11 program for Wine. It works for 10 ms in each frame, and for 200 ms in three of
// them. With FIELD_ORDERS, it obeys orders instead, as tests/field/suite/drivers.py describes.
// It logs its hitches and its frames as tests/field/suite/logs.py describes.

#define COBJMACROS
#include <d3d11.h>
#include <stdio.h>
#include <windows.h>

#include "d3d11_stalls.h"

enum { kFrames = 200, kFramesBetweenHitches = 50, kUsualMs = 10, kHitchMs = 200 };

typedef struct {
    IDXGISwapChain* swap_chain;
    ID3D11DeviceContext* context;
    ID3D11RenderTargetView* target;
} Renderer;

__attribute__((noinline)) static void simulate(int ms) {
    const double end = unix_ms() + ms;
    volatile double height = 1;
    while (unix_ms() < end) {
        for (int step = 0; step < 20000; ++step) {
            height = height * 0.5 + 1;
        }
    }
}

static void hitch(Stall stall, int ms) {
    const double start = unix_ms();
    stall(ms);
    printf("field: hitch %.1f %.1f\n", start, unix_ms() - start);
}

static BOOL open_renderer(HWND window, Renderer* renderer) {
    const DXGI_SWAP_CHAIN_DESC description = {
        .BufferDesc = {.Format = DXGI_FORMAT_B8G8R8A8_UNORM},
        .SampleDesc = {.Count = 1},
        .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
        .BufferCount = 2,
        .OutputWindow = window,
        .Windowed = TRUE,
    };
    ID3D11Device* device = NULL;
    if (FAILED(D3D11CreateDeviceAndSwapChain(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, NULL, 0,
                                             D3D11_SDK_VERSION, &description, &renderer->swap_chain,
                                             &device, NULL, &renderer->context))) {
        return FALSE;
    }
    ID3D11Resource* image = NULL;
    if (FAILED(IDXGISwapChain_GetBuffer(renderer->swap_chain, 0, &IID_ID3D11Resource,
                                        (void**)&image))) {
        return FALSE;
    }
    const HRESULT made =
        ID3D11Device_CreateRenderTargetView(device, image, NULL, &renderer->target);
    ID3D11Resource_Release(image);
    ID3D11Device_Release(device);
    return SUCCEEDED(made);
}

// DXVK presents from a thread of its own. This waits for the frames that it still holds.
static void close_renderer(const Renderer* renderer) {
    ID3D11RenderTargetView_Release(renderer->target);
    IDXGISwapChain_Release(renderer->swap_chain);
    ID3D11DeviceContext_Release(renderer->context);
}

static void draw(const Renderer* renderer, int frame) {
    const float colour[] = {0.1F, (float)(frame % kFrames) / kFrames, 0.5F, 1};
    ID3D11DeviceContext_ClearRenderTargetView(renderer->context, renderer->target, colour);
    if (IDXGISwapChain_Present(renderer->swap_chain, 0, 0) == S_OK) {
        printf("field: frame %.1f\n", unix_ms());
        fflush(stdout);
    }
}

static void handle_messages(void) {
    MSG message;
    while (PeekMessageA(&message, NULL, 0, 0, PM_REMOVE)) {
        DispatchMessageA(&message);
    }
}

static void play_plot(const Renderer* renderer) {
    for (int frame = 0; frame < kFrames; ++frame) {
        handle_messages();
        if (frame > 0 && frame % kFramesBetweenHitches == 0) {
            hitch(simulate, kHitchMs);
        } else {
            simulate(kUsualMs);
        }
        draw(renderer, frame);
    }
}

// Returns whether to go on. Any order but a stall ends the game.
static BOOL obey_next(FILE* orders) {
    char line[64];
    fseek(orders, 0, SEEK_CUR);  // It forgets having met the end of the file.
    if (!fgets(line, sizeof line, orders)) {
        return TRUE;
    }
    const Stall stall = stall_called(strtok(line, " "));
    if (stall) {
        hitch(stall, atoi(strtok(NULL, " ")));
    }
    return stall != NULL;
}

static BOOL play_on_orders(const Renderer* renderer, const char* path) {
    FILE* orders = fopen(path, "rb");
    if (!orders || !prepare_stalls()) {
        fputs("cannot open the orders or the data\n", stderr);
        return FALSE;
    }
    for (int frame = 0; obey_next(orders); ++frame) {
        handle_messages();
        simulate(kUsualMs);
        draw(renderer, frame);
    }
    fclose(orders);
    return TRUE;
}

int main(void) {
    HWND window = CreateWindowA("STATIC", "Direct3D 11", WS_OVERLAPPEDWINDOW | WS_VISIBLE, 0, 0,
                                320, 240, NULL, NULL, NULL, NULL);
    Renderer renderer;
    if (!open_renderer(window, &renderer)) {
        fputs("there is no Direct3D 11 device\n", stderr);
        return 1;
    }
    const char* orders = getenv("FIELD_ORDERS");
    if (!orders) {
        play_plot(&renderer);
    } else if (!play_on_orders(&renderer, orders)) {
        return 1;
    }
    close_renderer(&renderer);
    DestroyWindow(window);
    return 0;
}
