# Written by hand: n from the command line, a buffer from a helper, and a launch in a loop.
	.data
block:
	.long	256
	.text
	.type	floats, @function
floats:
	pushq	%rbp
	movq	%rsp, %rbp
	subq	$16, %rsp
	movslq	%edi, %rsi
	salq	$2, %rsi
	leaq	-8(%rbp), %rdi
	call	cudaMalloc@PLT
	movq	-8(%rbp), %rax	# p, tmp1
	leave
	ret
	.globl	main
	.type	main, @function
main:
	.file 1 "k.cu"
	.loc 1 7 1
	pushq	%rbp
	movq	%rsp, %rbp
	subq	$64, %rsp
	movq	8(%rsi), %rdi
	call	atoi@PLT
	movl	%eax, -4(%rbp)	# tmp2, n
	testl	%eax, %eax
	jle	.L3
	movl	%eax, %edi
	call	floats
	movq	%rax, -16(%rbp)	# tmp3, y
	leaq	-16(%rbp), %rax
	movq	%rax, -32(%rbp)
	leaq	-4(%rbp), %rax
	movq	%rax, -24(%rbp)
.L2:
	movl	-4(%rbp), %eax
	addl	$255, %eax
	cltd
	idivl	block(%rip)
	movabsq	$4294967296, %rcx
	leaq	(%rax,%rcx), %rsi
	addq	$256, %rcx
	movl	$1, %edx
	movl	$1, %r8d
	leaq	-32(%rbp), %r9
	movq	k@GOTPCREL(%rip), %rdi
	pushq	$0
	pushq	$0
	call	cudaLaunchKernel@PLT
	addq	$16, %rsp
	sarl	-4(%rbp)
	cmpl	$1, -4(%rbp)
	jg	.L2
.L3:
	leave
	ret
