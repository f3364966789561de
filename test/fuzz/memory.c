/*
 * memory.c
 *		Allocations whose bounds AddressSanitizer can see.
 *
 * A memory context carves chunks out of large blocks, inside which an overrun goes unnoticed.  The
 * linker sends our calls here instead, where each gets a block from malloc() that ends where the
 * chunk does, and is freed with the context.  What PostgreSQL allocates itself, such as a List or a
 * StringInfo's buffer, stays as it is, and PostgreSQL must not be given our chunks to free or grow.
 */
#include "postgres.h"

#include <sanitizer/allocator_interface.h>
#include <sanitizer/asan_interface.h>

#include "utils/memutils.h"

/* It lies before the chunk, poisoned.  No chunk of PostgreSQL's is this near a block's start. */
typedef struct Header
{
	MemoryContext context;
	Size size;
} Header;

extern void *__real_MemoryContextAlloc(MemoryContext context, Size size);
extern void *__real_repalloc(void *pointer, Size size);
extern void __real_pfree(void *pointer);

void *
__wrap_MemoryContextAllocExtended(MemoryContext context, Size size, int flags)
{
	MemoryContextCallback *cleanup = __real_MemoryContextAlloc(context, sizeof(*cleanup));
	Header *header;

	if (size > ((flags & MCXT_ALLOC_HUGE) ? MaxAllocHugeSize : MaxAllocSize))
		elog(ERROR, "invalid memory alloc request size %zu", size);
	header = malloc(sizeof(Header) + size);
	*header = (Header){context, size};
	ASAN_POISON_MEMORY_REGION(header, sizeof(Header));
	if (flags & MCXT_ALLOC_ZERO)
		memset(header + 1, 0, size);

	/* Callbacks run newest first, so a chunk outlives any that was registered to clean it up. */
	*cleanup = (MemoryContextCallback){.func = free, .arg = header};
	MemoryContextRegisterResetCallback(context, cleanup);
	return header + 1;
}

void *
__wrap_MemoryContextAlloc(MemoryContext context, Size size)
{
	return __wrap_MemoryContextAllocExtended(context, size, 0);
}

void *
__wrap_MemoryContextAllocZero(MemoryContext context, Size size)
{
	return __wrap_MemoryContextAllocExtended(context, size, MCXT_ALLOC_ZERO);
}

void *
__wrap_palloc_extended(Size size, int flags)
{
	return __wrap_MemoryContextAllocExtended(CurrentMemoryContext, size, flags);
}

void *
__wrap_palloc(Size size)
{
	return __wrap_palloc_extended(size, 0);
}

void *
__wrap_palloc0(Size size)
{
	return __wrap_palloc_extended(size, MCXT_ALLOC_ZERO);
}

char *
__wrap_MemoryContextStrdup(MemoryContext context, const char *text)
{
	Size size = strlen(text) + 1;

	return memcpy(__wrap_MemoryContextAlloc(context, size), text, size);
}

char *
__wrap_pstrdup(const char *text)
{
	return __wrap_MemoryContextStrdup(CurrentMemoryContext, text);
}

char *
__wrap_pnstrdup(const char *text, Size limit)
{
	Size length = strnlen(text, limit);

	return memcpy(__wrap_palloc0(length + 1), text, length);
}

char *
__wrap_psprintf(const char *format, ...)
{
	va_list arguments;
	char *text;
	int length;

	va_start(arguments, format);
	length = vsnprintf(NULL, 0, format, arguments);
	va_end(arguments);
	text = __wrap_palloc(length + 1);
	va_start(arguments, format);
	vsnprintf(text, length + 1, format, arguments);
	va_end(arguments);
	return text;
}

/* The context is NULL if the chunk is PostgreSQL's. */
__attribute__((no_sanitize("address"))) static Header
header_of(const void *pointer)
{
	const Header *header = (const Header *) pointer - 1;

	if (!__sanitizer_get_ownership(header))
		return (Header){0};
	return (Header){header->context, header->size};
}

void
__wrap_pfree(void *pointer)
{
	Header header = header_of(pointer);

	if (header.context == NULL)
		__real_pfree(pointer);
	else if (__asan_region_is_poisoned(pointer, header.size) != NULL)
		elog(ERROR, "chunk is freed twice");
	else
		ASAN_POISON_MEMORY_REGION(pointer, header.size);
}

void *
__wrap_repalloc(void *pointer, Size size)
{
	Header header = header_of(pointer);
	void *moved;

	if (header.context == NULL)
		return __real_repalloc(pointer, size);
	moved =
		memcpy(__wrap_MemoryContextAlloc(header.context, size), pointer, Min(size, header.size));
	__wrap_pfree(pointer);
	return moved;
}
